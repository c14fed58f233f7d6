FROM node:24-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:24-bookworm-slim
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
# Open to all, because Compose runs as the host's user, whoever that is. The state folder inside is private.
RUN ln -s /app/dist/app/main.js /usr/local/bin/tailmend && install -d -m 1777 /data
ENV NODE_ENV=production TAILMEND_STATE=/data/state
USER node
VOLUME /data
ENTRYPOINT ["tailmend"]
CMD ["run"]
