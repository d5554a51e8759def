FROM python:3.11-slim AS build

# aacgmv2 is compiled when it is installed.
RUN apt-get update && apt-get install --yes --no-install-recommends gcc libc6-dev
COPY . /src
RUN python -m venv /opt/nightglow \
    && /opt/nightglow/bin/pip install --no-cache-dir --constraint /src/constraints.txt /src

FROM python:3.11-slim

COPY --from=build /opt/nightglow /opt/nightglow
RUN useradd --create-home nightglow && install --directory --owner nightglow --mode 700 /data

USER nightglow
ENV PATH=/opt/nightglow/bin:$PATH NIGHTGLOW_HOME=/data
VOLUME /data
ENTRYPOINT ["nightglow"]
CMD ["web", "--host", "0.0.0.0"]
