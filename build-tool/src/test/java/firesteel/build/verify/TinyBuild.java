package firesteel.build.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import firesteel.build.series.UpstreamSources;
import firesteel.build.system.Archives;
import firesteel.build.system.Folders;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveOutputStream;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;

/** A release of a few files, a checkout with the features red and blue, and what it builds. */
final class TinyBuild {
  static final String TOP = "firesteel-1.2.3-bin";
  static final String SQL_JAR = "jars/sql.jar";
  static final String OTHER_JAR = "jars/other.jar";

  final SortedMap<String, Path> official = new TreeMap<>();
  final SortedMap<String, Path> built = new TreeMap<>();
  private final Path root;
  private int files;

  TinyBuild(Path root) throws IOException {
    this.root = root;
    official.put("RELEASE", file("Spark"));
    official.put("bin/run", file("#!/bin/sh"));
    official.get("bin/run").toFile().setExecutable(true);
    official.put("python/pyspark/worker.py", file("official"));
    official.put("python/lib/pyspark.zip", file(zip(List.of(entry("pyspark/worker.py", "old")))));
    official.put(OTHER_JAR, file(zip(List.of(entry("A.class", "a"), entry("B.class", "b")))));
    official.put(SQL_JAR, file(zip(List.of(entry("sql/Plan.class", "p"), entry("sql/K", "k")))));
    built.putAll(official);
    built.put("RELEASE", file("Firesteel"));

    for (String feature : List.of("red", "blue")) {
      write("features/" + feature + "/feature.toml", "overlay = ['**/" + feature + "/**']");
      patch(feature, "sql/core/src/main/scala/moved/Plan.scala", "package sql\n");
    }
    layOver(SQL_JAR, "sql/Plan.class", classFrom("Plan.scala"));

    write("overlay-modules/sql/src/spark-1.1+/java/sql/red/Rule.java", "");
    layOver(SQL_JAR, "sql/red/Helper$1.class", classFrom("Rule.java"));

    patch("blue", UpstreamSources.protoRoot("1.2") + "/base.proto", "");
    write("patched/connect-proto/src/main/java/proto/Request.java", "// source: base.proto\n");
    write("patched/python/pyspark/base_pb2.py", "# source: base.proto\n");
    built.put("python/pyspark/base_pb2.pyi", write("patched/python/pyspark/base_pb2.pyi", ""));
    var request = Map.entry("proto/Request.class", classFrom("Request.java"));
    built.put("jars/new.jar", file(zip(List.of(entry("META-INF/MANIFEST.MF", ""), request))));

    built.put("python/pyspark/worker.py", patch("red", "python/pyspark/worker.py", "patched"));
    layOver("python/lib/pyspark.zip", "pyspark/worker.py", "patched".getBytes(UTF_8));
  }

  Path tarball() throws IOException {
    Path tarball = file("");
    Archives.writeTarball(tarball, TOP, built);
    return tarball;
  }

  Report verify(Path tarball) throws IOException {
    Origins origins = Origins.read(root, "1.2", root.resolve("patched"), Set.of("RELEASE"));
    return new Verifier(official, built, origins, root).verify(tarball, TOP);
  }

  List<String> unaccounted(Path tarball) throws IOException {
    return verify(tarball).unaccounted().stream()
        .map(difference -> difference.line().replace("UNACCOUNTED  ", "").replaceAll(" +", " "))
        .toList();
  }

  /** Returns the patched file. */
  Path patch(String feature, String name, String content) throws IOException {
    write(
        "patches/1.2/%04d-change.patch".formatted(files++),
        "Feature: %s\r\n\r\ndiff --git a/%s b/%s\r\n".formatted(feature, name, name));
    return write("patched/" + name, content);
  }

  void layOver(String archive, String entry, byte[] content) throws IOException {
    Path changed = file("");
    Archives.layOver(built.get(archive), new TreeMap<>(Map.of(entry, content)), changed);
    built.put(archive, changed);
  }

  Path write(String name, String content) throws IOException {
    return Files.writeString(Folders.withParent(root.resolve(name)), content);
  }

  Path file(String content) throws IOException {
    return file(content.getBytes(UTF_8));
  }

  Path file(byte[] content) throws IOException {
    return Files.write(root.resolve("file-" + files++), content);
  }

  static Map.Entry<String, byte[]> entry(String name, String content) {
    return Map.entry(name, content.getBytes(UTF_8));
  }

  static byte[] zip(List<Map.Entry<String, byte[]>> entries) throws IOException {
    var bytes = new ByteArrayOutputStream();
    try (var out = new ZipArchiveOutputStream(bytes)) {
      for (var content : entries) {
        var entry = new ZipArchiveEntry(content.getKey());
        entry.setTime(0);
        out.putArchiveEntry(entry);
        out.write(content.getValue());
        out.closeArchiveEntry();
      }
    }
    return bytes.toByteArray();
  }

  static byte[] classFrom(String sourceFile) {
    ClassWriter writer = new ClassWriter(0);
    writer.visit(Opcodes.V17, Opcodes.ACC_PUBLIC, "Any", null, "java/lang/Object", null);
    writer.visitSource(sourceFile, null);
    return writer.toByteArray();
  }
}
