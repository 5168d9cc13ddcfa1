# The engine, as Fargate runs it. `python -m infra --deploy` builds and pushes this.
FROM python:3.13-slim AS build
WORKDIR /source
COPY pyproject.toml requirements.lock README.md app.py ./
COPY chalicelib chalicelib
RUN python -m venv /engine && /engine/bin/pip install --no-cache-dir --constraint requirements.lock ".[engine]"

FROM python:3.13-slim
COPY --from=build /engine /engine
ENV PYTHONUNBUFFERED=1
USER nobody
EXPOSE 8080
# No shell in between, so that SIGTERM reaches the engine.
CMD ["/engine/bin/python", "-m", "chalicelib.engine"]
