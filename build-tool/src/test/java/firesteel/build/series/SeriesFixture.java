package firesteel.build.series;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import firesteel.build.system.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;

/** A checkout with a three-file upstream and a real git tree, in a path that has a space. */
final class SeriesFixture {
  static final String NUMBERS = "one\ntwo\nthree\nfour\nfive\nsix\nseven\neight\nnine\nten\n";

  final Path patches;
  final Path folder;
  final SourceTree tree;
  final Git git;
  private String upstreamNumbers = NUMBERS;

  SeriesFixture(Path parent) {
    this.patches = parent.resolve("my checkout/patches");
    this.folder = parent.resolve("my checkout/work/spark");
    this.tree = new SourceTree(folder, patches);
    this.git = new Git(folder);
  }

  /** Two saved patches: "[SQL] First" changes a.txt, and "Second" changes b.txt. */
  static SeriesFixture withTwoPatches(Path parent) throws IOException {
    SeriesFixture fixture = new SeriesFixture(parent);
    fixture.checkout();
    fixture.commit("a.txt", NUMBERS.replace("two", "2"), "[SQL] First");
    fixture.commit("b.txt", "second\n", "Second");
    fixture.tree.save();
    return fixture;
  }

  /** Another maintainer's checkout of the same patch files. */
  SeriesFixture cloneTo(Path parent) throws IOException {
    SeriesFixture other = new SeriesFixture(parent);
    Folders.copyAll(patches, other.patches);
    return other;
  }

  void moveUpstreamTo(String numbers) {
    upstreamNumbers = numbers;
  }

  void checkout() throws IOException {
    tree.checkout(new ThreeFiles(upstreamNumbers));
  }

  void commit(String file, String content, String subject) throws IOException {
    write(file, content);
    git.run("commit", "-a", "-m", subject, "-m", "Why.\n\nFeature: f\nUpstream-Status: Pending");
  }

  void write(String file, String content) throws IOException {
    Files.writeString(folder.resolve(file), content, ISO_8859_1);
  }

  String read(String file) throws IOException {
    return Files.readString(folder.resolve(file), ISO_8859_1);
  }

  void editPatch(String name, String from, String to) throws IOException {
    Files.writeString(patches.resolve(name), patchFiles().get(name).replace(from, to), ISO_8859_1);
  }

  Map<String, String> patchFiles() throws IOException {
    Map<String, String> contents = new TreeMap<>();
    for (var file : Folders.files(patches).entrySet()) {
      contents.put(file.getKey(), Files.readString(file.getValue(), ISO_8859_1));
    }
    return contents;
  }

  String head() throws IOException {
    return git.run("rev-parse", "HEAD");
  }

  private record ThreeFiles(String numbers) implements SourceTree.Upstream {
    @Override
    public String fingerprint() {
      return Integer.toHexString(numbers.hashCode());
    }

    @Override
    public String description() {
      return "Upstream";
    }

    @Override
    public void writeTo(Path folder) throws IOException {
      Files.writeString(folder.resolve("a.txt"), numbers);
      Files.writeString(folder.resolve("b.txt"), "b\n");
      Files.writeString(folder.resolve("run.cmd"), "echo\r\noff\r\n");
    }
  }
}
