version: v2
modules:
  - path: protos
    lint:
      use: [STANDARD, COMMENTS]
      except: # Google's AIPs return the resource itself, and share messages between methods.
        - RPC_REQUEST_RESPONSE_UNIQUE
        - RPC_REQUEST_STANDARD_NAME
        - RPC_RESPONSE_STANDARD_NAME
  - path: .tools/protos # google/api, which `make generate` and `make lint` copy from googleapis-common-protos
    lint:
      ignore: [.tools/protos]
