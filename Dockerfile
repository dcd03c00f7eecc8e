# The site and the workers. Bots run in containers of their own, and not in this image.
ARG PYTHON_IMAGE=python:3.13-slim

FROM ${PYTHON_IMAGE} AS build
COPY . /source
RUN python -m venv /opt/arena \
    && /opt/arena/bin/pip install --no-cache-dir --constraint /source/constraints.txt \
        '/source[server,postgres]'

FROM ${PYTHON_IMAGE}
LABEL arena99=platform
COPY --from=build /opt/arena /opt/arena
ENV PATH=/opt/arena/bin:$PATH ARENA_HOME=/tmp/arena PYTHONUNBUFFERED=1
USER 9999:9999
# A volume that is mounted here takes this folder's owner.
RUN ["python", "-c", "import os; os.makedirs('/tmp/arena/backups', 0o700)"]
EXPOSE 8099
CMD ["arena", "--help"]
