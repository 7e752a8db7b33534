FROM gcr.io/oss-fuzz-base/base-builder-rust:ubuntu-24-04
COPY . $SRC/tfsmith
WORKDIR $SRC/tfsmith
COPY fuzz/oss-fuzz/build.sh $SRC/
