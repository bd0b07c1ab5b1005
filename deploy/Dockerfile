# One image for all seven services. Build it from the repository's root.

FROM python:3.14-slim-trixie AS base

FROM base AS build
COPY --from=ghcr.io/astral-sh/uv:0.14.1 /uv /usr/local/bin/uv
ENV UV_PROJECT_ENVIRONMENT=/opt/crosslens UV_LINK_MODE=copy UV_PYTHON_DOWNLOADS=never
WORKDIR /source
# Extras besides `cluster`, with spaces between them: "ocr speech transformers".
ARG EXTRAS=""

# The dependencies have a layer of their own, which a change to the code leaves alone.
COPY pyproject.toml uv.lock ./
RUN --mount=type=cache,target=/root/.cache/uv \
    uv sync --frozen --no-default-groups --no-install-project $(printf -- '--extra %s ' cluster $EXTRAS)
COPY README.md LICENSE NOTICE ./
COPY shared shared
COPY services services
RUN --mount=type=cache,target=/root/.cache/uv \
    uv sync --frozen --no-default-groups --no-editable --reinstall-package crosslens \
    $(printf -- '--extra %s ' cluster $EXTRAS)

FROM base
# curl is for the health check. A new volume takes the owner of the folder that it covers.
RUN apt-get update \
    && apt-get install -y --no-install-recommends curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --user-group --create-home crosslens \
    && install -d -o crosslens -g crosslens /var/lib/crosslens /models /backups
COPY --from=build /opt/crosslens /opt/crosslens
ENV PATH=/opt/crosslens/bin:$PATH CROSSLENS_HOME=/var/lib/crosslens CROSSLENS_CACHE=/models HF_HOME=/models/hub
USER crosslens
WORKDIR /home/crosslens
CMD ["crosslens", "--help"]
