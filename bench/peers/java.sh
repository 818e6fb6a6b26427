#!/bin/sh
# peer-java: the peers' rows on the JVM. JDK_JAVA_OPTIONS chooses and sizes its collector.

set -eu
log=$(mktemp)
trap 'rm -f "$log"' EXIT

# LC_ALL=C keeps the decimal point in the GC log. Warnings go to stderr, since stdout is the reply.
LC_ALL=C '@Java_JAVA_EXECUTABLE@' -Xlog:disable -Xlog:all=warning:stderr \
  "-Xlog:gc:file=\"$log\":none:filecount=0" "-Dgc.log=$log" -cp "$0.jar" Peer "$@"
