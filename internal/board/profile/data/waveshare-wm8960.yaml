about: Waveshare WM8960 Audio HAT
boot: [dtparam=i2c_arm=on, dtoverlay=wm8960-soundcard]
card: wm8960soundcard
i2s: true
codec: 0x1a
mixer:
  Playback Volume: 255
  Speaker Playback Volume: 109 # 121 is 0 dB
  Speaker DC Volume: 4
  Speaker AC Volume: 4
  Headphone Playback Volume: 109
  Left Output Mixer PCM Playback Switch: on
  Right Output Mixer PCM Playback Switch: on
  Capture Switch: on
  Capture Volume: 39
  ADC PCM Capture Volume: 195
  Left Boost Mixer LINPUT1 Switch: on
  Right Boost Mixer RINPUT1 Switch: on
  Left Input Mixer Boost Switch: on
  Right Input Mixer Boost Switch: on
  Left Input Boost Mixer LINPUT1 Volume: 3
  Right Input Boost Mixer RINPUT1 Volume: 3
body:
  inputs: {name: button, kind: talk, pin: 17}
