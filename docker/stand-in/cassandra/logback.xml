<!-- Without this file the server logs at DEBUG. -->
<configuration>
  <appender name="out" class="ch.qos.logback.core.ConsoleAppender">
    <encoder><pattern>%level %date{HH:mm:ss.SSS} %msg%n</pattern></encoder>
  </appender>
  <root level="${LOG_LEVEL:-INFO}"><appender-ref ref="out"/></root>
</configuration>
