#!/usr/bin/env bash
# A channel with no Go in it: lines in, replies and reminders out. It needs jq and Mosquitto's clients.
#   chat.sh NAME PEER [-h HOST] [-p PORT] [-u USER -P PASSWORD]
set -euo pipefail
peep=peep/${1:?give the name of the peep} peer=${2:?give a name for yourself}
shift 2

# The broker keeps this session, and so what comes while we are away. -E returns once it is there.
listen=(mosquitto_sub "$@" -q 1 -c -i "$peep/$peer" -t "$peep/out/$peer")
exec 3> >(jq --unbuffered -r .text)
"${listen[@]}" -E >&3
"${listen[@]}" >&3 &
trap 'kill $!' EXIT

jq --unbuffered -cR 'select(test("\\S")) | {text: ., wait: true}' | mosquitto_pub "$@" -q 1 -l -t "$peep/in/$peer"
