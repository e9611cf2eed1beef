tracker_store:
  type: redis
  url: 127.0.0.1
  port: ${REDIS_PORT}
  db: 0
lock_store:
  type: redis
  url: 127.0.0.1
  port: ${REDIS_PORT}
  db: 1
