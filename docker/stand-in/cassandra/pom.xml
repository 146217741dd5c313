<!-- Only a list for Maven to download: the server and its runtime dependencies. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>grind</groupId>
  <artifactId>cassandra-stand-in</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.cassandra</groupId>
      <artifactId>cassandra-all</artifactId>
      <version>5.0.9</version>
    </dependency>
  </dependencies>
</project>
