# Both servers over HTTP, on this machine's loopback only. Put the variables in a file named .env.
x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  # Running writes finish before a server stops.
  stop_grace_period: 2m

services:
  rustpad-mcp:
    <<: *confined
    build:
      context: .
      args: { SERVER: rustpad-mcp }
    ports: ["127.0.0.1:8081:8080"]
    environment:
      RUSTPAD_URL: ${RUSTPAD_URL:?}
      RUSTPAD_HTTP_ADDR: 0.0.0.0:8080
      RUSTPAD_HTTP_TOKEN: ${RUSTPAD_HTTP_TOKEN:?}

  linkwarden-mcp:
    <<: *confined
    build:
      context: .
      args: { SERVER: linkwarden-mcp }
    ports: ["127.0.0.1:8082:8080"]
    environment:
      LINKWARDEN_URL: ${LINKWARDEN_URL:?}
      LINKWARDEN_TOKEN: ${LINKWARDEN_TOKEN:?}
      LINKWARDEN_HTTP_ADDR: 0.0.0.0:8080
      LINKWARDEN_HTTP_TOKEN: ${LINKWARDEN_HTTP_TOKEN:?}
