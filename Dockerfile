# One image for each server:
#   docker build --build-arg SERVER=rustpad-mcp -t rustpad-mcp .
#   docker build --build-arg SERVER=linkwarden-mcp -t linkwarden-mcp .
FROM rust:1.95-bookworm AS build
ARG SERVER
WORKDIR /source
COPY . .
RUN cargo build --release --locked -p "${SERVER:?set it to rustpad-mcp or linkwarden-mcp}" \
    && cp "target/release/$SERVER" /server \
    && mkdir /data

# The C library and the certificate authorities; no shell.
FROM gcr.io/distroless/cc-debian12:nonroot
COPY --from=build /server /server
# A new volume takes its owner from this folder.
COPY --from=build --chown=nonroot:nonroot /data /data
VOLUME /data
# This moves the default data folder without naming one, so a server that cannot write there still starts.
ENV XDG_DATA_HOME=/data
USER nonroot
ENTRYPOINT ["/server"]
