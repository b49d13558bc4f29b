about: Seeed ReSpeaker 2-Mics Pi HAT v1 (WM8960)
boot: [dtparam=i2c_arm=on, dtparam=spi=on, dtoverlay=wm8960-soundcard]
card: [wm8960soundcard, seeed2micvoicec] # with the stock overlay, and with Seeed's driver
i2s: true
codec: 0x1a
mixer:
  Playback Volume: 255
  Speaker Playback Volume: 127
  Speaker DC Volume: 4 # these two boost the amplifier to its 5 V supply
  Speaker AC Volume: 5
  Headphone Playback Volume: 127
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
  lights: {name: ring, kind: apa102, bus: spi0.1, count: 3}
