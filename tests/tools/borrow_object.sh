#!/bin/sh
# A compiler launcher for a test's copy of the course: borrow_object.sh BUILD COMPILER ARG...
# Where BUILD has compiled the same object file, it copies that. Ninja names objects from the top.
built=$1
shift
for word; do
  case $before in -o) object=$word ;; -MF) headers=$word ;; esac
  before=$word
done
[ -f "$built/$object" ] || exec "$@"
echo "$object:" >"$headers"
exec cp "$built/$object" "$object"
