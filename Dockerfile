FROM python:3.11-slim

COPY . /src
RUN pip install --no-cache-dir --constraint /src/constraints.txt /src \
    && useradd --create-home nightglow \
    && install --directory --owner nightglow --mode 700 /data

USER nightglow
ENV NIGHTGLOW_HOME=/data
VOLUME /data
ENTRYPOINT ["nightglow"]
CMD ["web", "--host", "0.0.0.0"]
