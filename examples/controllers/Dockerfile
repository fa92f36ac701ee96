# Build from the project's root, since the controllers use the library beside them:
#   docker build -f examples/controllers/Dockerfile --build-arg CONTROLLER=pendingtimeout -t IMAGE .
FROM golang:1.26 AS build
ARG CONTROLLER=pendingtimeout
COPY . /src
WORKDIR /src/examples/controllers
RUN CGO_ENABLED=0 go build -trimpath -buildvcs=false -ldflags=-s -o /controller ./$CONTROLLER

FROM scratch
COPY --from=build /controller /controller
USER 65532:65532
ENTRYPOINT ["/controller"]
