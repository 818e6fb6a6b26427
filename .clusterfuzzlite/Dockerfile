# Ubuntu 24.04, because 20.04's fmt is too old.
FROM gcr.io/oss-fuzz-base/base-builder:ubuntu-24-04
RUN apt-get update && apt-get install -y --no-install-recommends cmake libboost-context-dev \
  libcli11-dev libfmt-dev ninja-build nlohmann-json3-dev
COPY . $SRC/midden
WORKDIR $SRC/midden
COPY .clusterfuzzlite/build.sh $SRC/
