// Package malgo captures and plays through a desktop's sound system: PipeWire,
// PulseAudio, Core Audio, WASAPI or the ALSA library.
//
// Devices lists what it offers; OpenMic and OpenSpeaker open one. The package
// is empty without the build tag malgo. It needs cgo and must be linked
// dynamically, because miniaudio loads the system's libraries at run time.
package malgo
