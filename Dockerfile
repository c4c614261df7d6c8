FROM python:3.11-slim

COPY . /src
RUN pip install --no-cache-dir --constraint /src/constraints.txt "/src[amr]" \
    && useradd --create-home --uid 1000 groundhog \
    && install -d -o groundhog -m 700 /data

USER groundhog
ENV GROUNDHOG_HOME=/data HF_HOME=/data/cache/huggingface
WORKDIR /data
VOLUME /data
EXPOSE 8000
CMD ["groundhog", "serve", "--host", "0.0.0.0"]
