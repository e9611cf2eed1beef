# From the repository root:
#   docker build -f docker/Dockerfile -t leleka .
#   docker build -f docker/Dockerfile -t leleka:cuda --target cuda .
# The CUDA libraries come from PyPI, and the driver from the host, so both images share one small base.

FROM python:3.14-slim-trixie AS base
ENV PATH=/opt/leleka/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    ORT_DISABLE_TELEMETRY=1

FROM base AS cpu-build
COPY . /src
RUN sh /src/docker/install.sh cpu /opt/leleka

FROM base AS cuda-build
COPY . /src
RUN sh /src/docker/install.sh cuda /opt/leleka

FROM base AS runtime
RUN useradd --uid 10001 --user-group --no-create-home leleka \
    && install --directory --owner leleka --group leleka --mode 700 /data
COPY docker/healthcheck.py /opt/healthcheck.py
ENV LELEKA_HOME=/data \
    LELEKA_HTTP_PORT=8080
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=10s --start-period=60s CMD ["python", "/opt/healthcheck.py"]
ENTRYPOINT ["leleka"]
CMD ["serve"]

FROM runtime AS cuda
COPY --from=cuda-build /opt/leleka /opt/leleka
ENV LELEKA_DEVICE=cuda \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility

FROM runtime AS cpu
COPY --from=cpu-build /opt/leleka /opt/leleka
ENV LELEKA_DEVICE=cpu
