"""Runs another project's echo canceller, for the benchmarks.

Usage: peers.py speexdsp|webrtc LIBRARY < microphone, then reference > cleaned

All three are 16 kHz mono samples of 16 bits, and equally long.
"""

import ctypes
import sys
from array import array
from collections.abc import Callable, Sequence

RATE = 16000
FRAME = 160

Canceller = Callable[[Sequence[int], Sequence[int]], Sequence[float]]


def pointer(function: "ctypes._NamedFuncPointer", *args: object) -> ctypes.c_void_p:
    """Call a function that returns a pointer."""
    function.restype = ctypes.c_void_p
    return ctypes.c_void_p(function(*args))


def speexdsp(lib: ctypes.CDLL) -> Canceller:
    """Give speexdsp 1.2 with a tail of 256 ms and its residual suppressor."""
    set_rate, set_echo_state = 24, 24
    echo = pointer(lib.speex_echo_state_init, FRAME, RATE * 256 // 1000)
    lib.speex_echo_ctl(echo, set_rate, ctypes.byref(ctypes.c_int(RATE)))
    suppressor = pointer(lib.speex_preprocess_state_init, FRAME, RATE)
    lib.speex_preprocess_ctl(suppressor, set_echo_state, echo)
    frame = ctypes.c_int16 * FRAME

    def cancel(mic: Sequence[int], ref: Sequence[int]) -> Sequence[float]:
        out = frame()
        lib.speex_echo_cancellation(echo, frame(*mic), frame(*ref), out)
        lib.speex_preprocess_run(suppressor, out)
        return out[:]

    return cancel


def webrtc(lib: ctypes.CDLL) -> Canceller:
    """Give webrtc-audio-processing 0.3's, with the extended filter and delay-agnostic."""
    aec = pointer(lib.WebRtcAec_Create)
    lib.WebRtcAec_Init(aec, RATE, RATE)
    core = pointer(lib.WebRtcAec_aec_core, aec)
    lib.WebRtcAec_enable_extended_filter(core, 1)
    lib.WebRtcAec_enable_delay_agnostic(core, 1)
    frame, length = ctypes.c_float * FRAME, ctypes.c_size_t(FRAME)

    def cancel(mic: Sequence[int], ref: Sequence[int]) -> Sequence[float]:
        out = frame()
        lib.WebRtcAec_BufferFarend(aec, frame(*ref), length)
        bands_in, bands_out = (ctypes.byref(ctypes.pointer(f)) for f in (frame(*mic), out))
        lib.WebRtcAec_Process(aec, bands_in, ctypes.c_size_t(1), bands_out, length, 0, 0)
        return out[:]

    return cancel


def main() -> None:
    """Clean standard input."""
    cancel = {"speexdsp": speexdsp, "webrtc": webrtc}[sys.argv[1]](ctypes.CDLL(sys.argv[2]))
    both = array("h", sys.stdin.buffer.read())
    half = len(both) // 2
    out = array("h")
    for at in range(0, half - FRAME + 1, FRAME):
        cleaned = cancel(both[at : at + FRAME], both[half + at : half + at + FRAME])
        out.extend(max(-32768, min(round(v), 32767)) for v in cleaned)
    out.extend([0] * (half - len(out)))
    sys.stdout.buffer.write(out.tobytes())


if __name__ == "__main__":
    main()
