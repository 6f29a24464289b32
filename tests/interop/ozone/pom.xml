<?xml version="1.0" encoding="UTF-8"?>
<!-- Ozone's mini cluster with its S3 and HttpFS gateways, for scripts/java-env. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>bergy</groupId>
  <artifactId>ozone</artifactId>
  <version>1</version>
  <properties>
    <ozone.version>2.2.0</ozone.version>
  </properties>
  <dependencies>
    <dependency>
      <groupId>org.apache.ozone</groupId>
      <artifactId>ozone-mini-cluster</artifactId>
      <version>${ozone.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.ozone</groupId>
      <artifactId>ozone-s3gateway</artifactId>
      <version>${ozone.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.ozone</groupId>
      <artifactId>ozone-httpfsgateway</artifactId>
      <version>${ozone.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.ozone</groupId>
      <artifactId>ozone-filesystem</artifactId>
      <version>${ozone.version}</version>
    </dependency>
  </dependencies>
</project>
