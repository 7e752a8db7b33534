# SPDX-License-Identifier: MIT OR Apache-2.0
FROM gcr.io/oss-fuzz-base/base-builder-rust:ubuntu-24-04
# When submitting, put the address from project.yaml here.
RUN git clone --depth 1 https://example.com/tfsmith.git tfsmith
WORKDIR $SRC/tfsmith
COPY build.sh $SRC/
