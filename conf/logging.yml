version: 1
disable_existing_loggers: false
formatters:
  plain: {format: "%(message)s"}
handlers:
  console: {class: logging.StreamHandler, formatter: plain, stream: "ext://sys.stdout"}
loggers:
  equipoise: {level: INFO}
  # It repeats a failing node's error, which the runner reports itself.
  kedro.pipeline.node: {level: CRITICAL}
root:
  handlers: [console]
