# Both servers over HTTP, on this machine's loopback only. Put the settings in a file named .env.
# To run one alone: docker compose up -d linkwarden-mcp
#
# A variable without a value is passed on if it is set. They are named one by one so that neither container
# gets the other's secrets. A setting that names a file needs that file mounted.
x-confined: &confined
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  # Running writes finish before a server stops.
  stop_grace_period: 2m

x-shared-settings: &shared-settings
  ELICITATION:
  NODE_EXTRA_CA_CERTS:
  HTTPS_PROXY:
  HTTP_PROXY:
  ALL_PROXY:
  NO_PROXY:

services:
  rustpad-mcp:
    <<: *confined
    build:
      context: .
      args: { SERVER: rustpad-mcp }
    ports: ["127.0.0.1:8081:8080"]
    volumes: ["rustpad-data:/data"]
    environment:
      <<: *shared-settings
      RUSTPAD_HTTP_ADDR: 0.0.0.0:8080
      # Set it to /data to keep pads.
      RUSTPAD_DATA_DIR:
      RUSTPAD_URL:
      RUSTPAD_READ_ONLY:
      RUSTPAD_EXTRA_TOOLS:
      RUSTPAD_ALLOW_TOOLS:
      RUSTPAD_DENY_TOOLS:
      RUSTPAD_HEADERS:
      RUSTPAD_CA_FILE:
      RUSTPAD_CLIENT_CERT_FILE:
      RUSTPAD_INSECURE_TLS:
      RUSTPAD_HTTP_TOKEN:
      RUSTPAD_HTTP_ALLOWED_HOSTS:
      RUSTPAD_HTTP_PUBLIC_URL:
      RUSTPAD_OAUTH_ISSUER:
      RUSTPAD_OAUTH_USERS:
      RUSTPAD_OAUTH_AUDIENCE:
      RUSTPAD_LOG:

  linkwarden-mcp:
    <<: *confined
    build:
      context: .
      args: { SERVER: linkwarden-mcp }
    ports: ["127.0.0.1:8082:8080"]
    volumes: ["linkwarden-data:/data"]
    environment:
      <<: *shared-settings
      LINKWARDEN_HTTP_ADDR: 0.0.0.0:8080
      LINKWARDEN_DATA_DIR: ${LINKWARDEN_DATA_DIR:-/data/linkwarden-mcp}
      LINKWARDEN_URL:
      LINKWARDEN_TOKEN:
      LINKWARDEN_MODEL:
      LINKWARDEN_READ_ONLY:
      LINKWARDEN_EXTRA_TOOLS:
      LINKWARDEN_ALLOW_TOOLS:
      LINKWARDEN_DENY_TOOLS:
      LINKWARDEN_HEADERS:
      LINKWARDEN_CA_FILE:
      LINKWARDEN_CLIENT_CERT_FILE:
      LINKWARDEN_INSECURE_TLS:
      LINKWARDEN_HTTP_TOKEN:
      LINKWARDEN_HTTP_ALLOWED_HOSTS:
      LINKWARDEN_HTTP_PUBLIC_URL:
      LINKWARDEN_OAUTH_ISSUER:
      LINKWARDEN_OAUTH_USERS:
      LINKWARDEN_OAUTH_AUDIENCE:
      LINKWARDEN_LOG:

volumes:
  rustpad-data:
  linkwarden-data:
