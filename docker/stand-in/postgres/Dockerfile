FROM grind-stand-in/base
# The server finds its time zones and character sets by the path at which it was installed.
ARG PREFIX
COPY server $PREFIX
COPY docker-entrypoint.sh /usr/local/bin/
ENV PATH=$PREFIX/bin:$PATH PGDATA=/var/lib/postgresql/18/docker
RUN useradd --system --user-group --uid 999 --home-dir /var/lib/postgresql postgres && \
  install -d -o postgres -g postgres -m 1777 /var/lib/postgresql
VOLUME /var/lib/postgresql
EXPOSE 5432
STOPSIGNAL SIGINT
ENTRYPOINT ["docker-entrypoint.sh"]
CMD ["postgres"]
