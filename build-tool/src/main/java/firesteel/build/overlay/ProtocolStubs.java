package firesteel.build.overlay;

import firesteel.build.fetch.Downloads;
import firesteel.build.fetch.Release;
import firesteel.build.lock.Artifact;
import firesteel.build.system.Archives;
import firesteel.build.system.BuildException;
import firesteel.build.system.Folders;
import firesteel.build.system.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Generates the Java and Python messages of patched .proto files, with the release's protoc. */
record ProtocolStubs(Release release, Downloads downloads, Path scratch) {
  /** Writes Java sources into one folder, and modules of the pyspark package under the other. */
  void generate(Path protoRoot, List<Path> protos, Path java, Path python) throws IOException {
    Path protoc = Folders.fresh(scratch).resolve("protoc");
    Folders.copy(downloads.get(protocForThisPlatform()), protoc);
    protoc.toFile().setExecutable(true);
    Path include = scratch.resolve("include");
    Archives.unpackZip(release.jar("spark-connect"), include, name -> name.startsWith("google/"));
    Path stubs = Files.createDirectory(scratch.resolve("python"));
    Program.Result result =
        new Program(protoc, "--proto_path=" + protoRoot, "--proto_path=" + include)
            .with("--java_out=" + Files.createDirectories(java))
            .with("--python_out=" + stubs, "--pyi_out=" + stubs)
            .withAll(protos)
            .capture();
    if (!result.succeeded()) {
      throw new BuildException(
          "cannot compile the protocol in " + protoRoot + ".",
          result.complaint(),
          "correct that file, and run again.");
    }
    Path inPyspark = Files.createDirectories(python.resolve("pyspark/sql/connect/proto"));
    for (Path stub : Folders.files(stubs).values()) {
      Files.writeString(
          inPyspark.resolve(stub.getFileName()), movedIntoPyspark(Files.readString(stub)));
    }
    Folders.delete(scratch);
  }

  /** protoc takes the Python package from the .proto file's path, but pyspark has its own. */
  static String movedIntoPyspark(String stub) {
    return stub.replace("from spark.connect import", "from pyspark.sql.connect.proto import")
        .replaceAll("(['\"])spark\\.connect\\.(\\w+_pb2)\\1", "$1pyspark.sql.connect.proto.$2$1");
  }

  private Artifact protocForThisPlatform() {
    String system = System.getProperty("os.name").startsWith("Mac") ? "osx" : "linux";
    String processor =
        System.getProperty("os.arch").replace("amd64", "x86_64").replace("aarch64", "aarch_64");
    String platform = system + "-" + processor;
    Artifact protoc = release.line().protoc().get(platform);
    if (protoc == null) {
      throw new BuildException(
          "cannot compile the protocol on this machine.",
          "upstream.lock has no protoc for " + platform + ".",
          "add [lines.\"%s\".protoc.%s] to it.".formatted(release.line().name(), platform));
    }
    return protoc;
  }
}
