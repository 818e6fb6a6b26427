#!/bin/sh
# peer-java: the peers' rows on the JVM. JDK_JAVA_OPTIONS chooses and sizes its collector.

set -eu
log=$(mktemp)
trap 'rm -f "$log"' EXIT

# The locale would change the log's decimal point. Warnings would go to stdout, into the answer.
LC_ALL=C '@Java_JAVA_EXECUTABLE@' -Xlog:disable -Xlog:all=warning:stderr \
  "-Xlog:gc:file=\"$log\":none:filecount=0" "-Dgc.log=$log" -cp "$0.jar" Peer "$@"
