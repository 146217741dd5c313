FROM grind-stand-in/base
COPY server /opt/mongodb
ENV PATH=/opt/mongodb/bin:$PATH GLIBC_TUNABLES=glibc.pthread.rseq=0
VOLUME /data/db
EXPOSE 27017
CMD ["mongod", "--bind_ip_all"]
