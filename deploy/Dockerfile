# From the repository's root: docker build -f deploy/Dockerfile -t neatris .
ARG BUILD_IMAGE=rust:1.100-slim-bookworm
ARG RUNTIME_IMAGE=debian:bookworm-slim

FROM ${BUILD_IMAGE} AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked \
    && install -D -t /out target/release/neatris target/release/neatris-worker \
    && install deploy/compose.sh /out/neatris-compose \
    && rm -r target

FROM ${RUNTIME_IMAGE}
COPY --from=build /out/ /usr/local/bin/
# A number, so that Kubernetes can verify runAsNonRoot.
USER 10001:10001
EXPOSE 7433 7434
ENTRYPOINT ["neatris"]
CMD ["--help"]
