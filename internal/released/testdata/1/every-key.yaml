# Every key of this format. It is only read, and never run.
name: kitchen
room: Kitchen
timezone: Europe/Paris
language: en
location: [48.86, 2.35]
units: metric
tape: {limit: 1024}
steer:
  mode: "steer"
child: {enabled: true, name: Mia, age: 6, quiet: "20:00-07:00", minutes: 60, volume: 60, pause: 1.5s, channels: [voice]}
trust:
  allow: []
  deny: []
  household:
    allow: []
    deny: []
  guest:
    allow: []
    deny: []
reflex:
  enabled: true
memory:
  recall: 600
  dream: 30m0s
heartbeat:
  every: 30m0s
  quiet: "22:00-07:00"
  channel:
  peer:
weather:
  url: "https://api.open-meteo.com/v1/forecast"
  geocoder:
    url: "https://geocoding-api.open-meteo.com/v1/search"
fetch:
  allow: []
  timeout: 20s
search:
  provider:
  url:
  key:
files:
  quota: 64
shell:
  enabled: false
  timeout: 30s
  env: []
home:
  enabled:
  zigbee2mqtt: []
  birth: true
  assistant:
    url:
    token:
  devices:
    - name:
      room:
      class:
      aliases: []
      kind:
      state:
      command:
      available:
      template:
      on:
      off:
      unit:
      more: []
  hide: []
  confirm: []
  rooms:
    - name:
      floor:
      aliases: []
  wait:
tasks:
  timeout: 15m0s
mcp:
  servers:
    - name:
      type:
      command:
      args: []
      env: []
      url:
      headers: []
      tools: []
      level:
      confirm: []
  timeout: 45s
handoff:
  idle: 15m0s
usage:
  background: 1000000
loop:
  steps: 12
model:
  url:
  key:
  name:
  provider:
  api:
  tools:
  extra:
  context: 32000
  timeout: 1m0s
  patience: 8s
  retries: 2
  fallback:
    - url:
      key:
      name:
      provider:
      api:
      tools:
      extra:
board: respeaker-2mic
voice:
  wake: []
  stop:
  sensitivity: 0.5
  mic:
  channel:
  speaker:
  stt:
    url:
    key:
    name:
    voice:
    speed:
    timeout:
  tts:
    url:
    key:
    name:
    voice:
    speed:
    timeout:
  echo: true
  follow_up: true
  guess: true
  pause:
  cue: 3s
  ring: 15m0s
player:
  stations:
    - name:
      url:
  folder: "music"
  allow: []
wyoming:
  allow: []
  listen:
eyes:
  panel:
  bus: []
  address: []
  dc:
  reset:
  backlight:
  backlight_low:
  mhz:
  spi_mode:
  resolution:
  offset: []
  rotate: []
  mirror: false
  swap_red_blue: false
  invert: false
  refresh:
  style:
    name: "robot"
    colour: []
    background:
    width: []
    height: []
    corner: []
    gap: 1
    iris: 1
    cyclops: false
    tint: true
    blink: true
    wander: true
  hold: 10s
  sleep: 10m0s
  brightness: 1
  dim: 0.2
  night: "22:00-07:00"
  clock:
body:
  inputs:
    - name:
      kind:
      pin:
      active:
      pull:
      do:
      every:
  lights:
    - name:
      kind:
      pin: []
      active:
      bus:
      count:
      brightness:
  outputs:
    - name:
      about:
      pin:
      active:
      level:
      confirm:
      pulse:
  shutdown: []
mqtt:
  url:
  username:
  password:
  ca:
  cert:
  key:
  owners: []
  guarded: false
  keepalive: 15s
  discovery: "homeassistant"
rooms:
  enabled: true
  group:
  gain:
  wait: 200ms
  quiet:
broker:
  listen:
web:
  listen:
  hosts: []
ntfy:
  topics: []
  token:
mdns:
  mode: "auto"
telegram:
  token:
  allow: []
  url: "https://api.telegram.org"
folotoy:
  toys:
    - name:
      sn:
      key:
      child:
  url: "tcp://f.folotoy.cn:1883"
  api: "https://api.folotoy.cn"
  api_key:
xiaoai:
  user:
  password:
  cookie:
  speakers:
    - name:
      child: false
      speak:
      execute:
  trigger: [请问, ask, peep]
  follow_up: true
  poll: 1s
  servers:
    account: "https://account.xiaomi.com"
    mina: "https://api2.mina.mi.com"
    history: "https://userprofile.mina.mi.com"
    miot: "https://api.io.mi.com"
update:
  trial: 20s
  wait: 2m0s
