# For Valkey and for Redis. Like the official images, it runs the server as a user of its own, with its files in /data.
FROM grind-stand-in/base
ARG NAME
COPY $NAME /opt/server
RUN useradd --system $NAME && mkdir /data && chown $NAME /data
ENV PATH=/opt/server/bin:$PATH PROGRAM=$NAME-server
USER $NAME
VOLUME /data
WORKDIR /data
EXPOSE 6379
CMD exec $PROGRAM --protected-mode no
