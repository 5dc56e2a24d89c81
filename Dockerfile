FROM node:26-trixie-slim AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY . .
# chdb, which reads ORC, is an optional peer: pruning would take it away with the build tools.
RUN npm run build \
  && npm pkg set "dependencies.chdb=$(node -p 'require("./package.json").peerDependencies.chdb')" \
  && npm pkg delete devDependencies peerDependencies peerDependenciesMeta \
  && npm install --ignore-scripts --no-audit --no-fund

FROM node:26-trixie-slim
RUN apt-get update \
  && apt-get install --yes --no-install-recommends ca-certificates tini valkey-server \
  && rm -rf /var/lib/apt/lists/* \
  && install --directory --owner=node --group=node --mode=700 /data \
  && ln -s /app/dist/src/cli/main.js /usr/local/bin/tallyhouse
WORKDIR /app
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY --from=build /app/examples examples
COPY --from=build /app/package.json /app/openapi.yaml /app/LICENSE ./

ENV NODE_ENV=production TALLYHOUSE_HOST=0.0.0.0 TALLYHOUSE_PORT=4180 TALLYHOUSE_DATA_DIR=/data
USER node
VOLUME /data
EXPOSE 4180
# A container that runs `worker` alone has no port: give it --no-healthcheck.
HEALTHCHECK --interval=10s --timeout=5s --start-period=20s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.TALLYHOUSE_PORT}/readyz`).then((reply) => process.exit(reply.ok ? 0 : 1))"]
ENTRYPOINT ["tini", "--", "tallyhouse"]
CMD ["serve"]
