# From the repository's root: docker build --file deploy/Dockerfile --tag bergy .

# Debian drops a package's old version when it fixes one, so a pinned version soon stops building.
# hadolint global ignore=DL3008

FROM debian:12-slim AS build
RUN apt-get update \
    && apt-get install --yes --no-install-recommends make \
    && rm -rf /var/lib/apt/lists/*
WORKDIR /src
COPY . .
RUN make package CMAKE_FLAGS="-DCMAKE_BUILD_TYPE=Release -DBERGY_TESTS=OFF"

FROM debian:12-slim
# The user comes before the package, so that its id is one that a pod can name.
RUN --mount=from=build,source=/src/build/packages,target=/packages \
    groupadd --gid 10001 bergy \
    && useradd --no-log-init --uid 10001 --gid bergy --home-dir /var/lib/bergy bergy \
    && apt-get update \
    && apt-get install --yes --no-install-recommends curl /packages/bergy_*.deb \
    && rm -rf /var/lib/apt/lists/* \
    && install -d -o bergy -g bergy /var/lib/bergy /var/cache/bergy
USER 10001:10001
WORKDIR /var/lib/bergy
ENV BERGY_LAKE=/var/lib/bergy/lake \
    BERGY_CACHE_DIR=/var/cache/bergy/reads
EXPOSE 8181
HEALTHCHECK --interval=5s CMD ["curl", "--fail", "--silent", "http://127.0.0.1:8181/health"]
ENTRYPOINT ["bergy"]
CMD ["serve", "--listen", "0.0.0.0:8181", "--plain-http"]
