package audio

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/mewkiz/flac"
)

// flacSource gives every depth as S32, so that there is one way to unpack.
type flacSource struct {
	io.Closer
	stream *flac.Stream
	frames uint64 // decoded so far
	block  bytes.Buffer
}

// DecodeFLAC reads a stream's header. Closing the source closes r, as an error here does.
func DecodeFLAC(r io.ReadCloser) (Source, error) {
	s, err := newFLAC(r, r)
	if err != nil {
		r.Close()
		return nil, err
	}
	return s, nil
}

func newFLAC(r io.Reader, c io.Closer) (*flacSource, error) {
	stream, err := flac.New(r)
	if err != nil {
		return nil, flacError(err)
	}
	if bits := stream.Info.BitsPerSample; bits > 24 {
		return nil, fmt.Errorf("FLAC of %d bits is not supported, only up to 24", bits)
	}
	s := &flacSource{Closer: c, stream: stream}
	return s, s.Format().check()
}

func flacError(err error) error {
	if err = truncated(err); errors.Is(err, errTruncated) {
		return err
	}
	return fmt.Errorf("the FLAC data is damaged (%w)", err)
}

func (s *flacSource) Format() Format {
	return Format{Rate: int(s.stream.Info.SampleRate), Channels: int(s.stream.Info.NChannels), Encoding: S32}
}

func (s *flacSource) Read(p []byte) (int, error) {
	for s.block.Len() == 0 {
		if err := s.decode(); err != nil {
			return 0, err
		}
	}
	return s.block.Read(p)
}

func (s *flacSource) decode() (err error) {
	defer func() { // the decoder trusts some sizes before it reaches the checksum
		if p := recover(); p != nil {
			err = flacError(fmt.Errorf("%v", p))
		}
	}()
	info := s.stream.Info
	if info.NSamples != 0 && s.frames >= info.NSamples {
		return io.EOF // tags may follow
	}
	frame, err := s.stream.ParseNext()
	switch {
	case errors.Is(err, io.EOF) && info.NSamples == 0:
		return io.EOF
	case err != nil:
		return flacError(err)
	case len(frame.Subframes) != int(info.NChannels):
		return flacError(errors.New("the number of channels changes"))
	}
	for i := range int(frame.BlockSize) {
		for _, channel := range frame.Subframes {
			s.block.Write(le.AppendUint32(s.block.AvailableBuffer(), uint32(channel.Samples[i])<<(32-info.BitsPerSample)))
		}
	}
	s.frames += uint64(frame.BlockSize)
	return nil
}
