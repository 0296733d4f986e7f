package firesteel.build.verify;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import firesteel.build.system.BuildException;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.io.function.IOSupplier;

/** One pass over a gzipped tarball that may hold anything. */
public final class Tarball implements Closeable {
  private static final Pattern TOP_FOLDER =
      Pattern.compile("firesteel-(\\d[\\w.-]*?)-bin(-[\\w.-]+)?/");
  private static final int BUFFER_BYTES = 1 << 16;

  private final Path path;
  private final InputStream file;
  private final InputStream unzipped;
  private final TarArchiveInputStream tar;

  Tarball(Path path) throws IOException {
    if (!Files.isRegularFile(path)) {
      throw new BuildException(
          "cannot read " + path.toAbsolutePath() + ".",
          Files.exists(path) ? "it is not a plain file." : "there is no such file.",
          "name a firesteel-<spark version>-bin.tgz, or nothing to verify this checkout's own.");
    }
    this.path = path;
    this.file = new BufferedInputStream(Files.newInputStream(path), BUFFER_BYTES);
    try {
      // Unlike the JDK's reader, this one refuses bytes that follow the compressed data.
      var gzip =
          GzipCompressorInputStream.builder().setInputStream(file).setDecompressConcatenated(true);
      this.unzipped = new BufferedInputStream(gzip.get(), BUFFER_BYTES);
    } catch (IOException e) {
      file.close();
      throw damaged(e);
    }
    // With blocks of one record, the reader skips nothing after the mark that ends the archive.
    this.tar = new TarArchiveInputStream(unzipped, TarConstants.DEFAULT_RCDSIZE, "UTF-8");
  }

  /** The version of Spark that the tarball's top folder is named for. */
  public static String sparkVersion(Path path) throws IOException {
    return topFolder(path).group(1);
  }

  /** Whether {@code dist --base} named the top folder. */
  public static boolean hasOfficialBase(Path path) throws IOException {
    return topFolder(path).group(2) != null;
  }

  private static Matcher topFolder(Path path) throws IOException {
    try (Tarball tarball = new Tarball(path)) {
      for (var entry = tarball.next(); entry != null; entry = tarball.next()) {
        Matcher folder = TOP_FOLDER.matcher(nameOf(entry));
        if (folder.lookingAt()) {
          return folder;
        }
      }
    }
    throw new BuildException(
        path + " is not a Firesteel tarball.",
        "it has no top folder named firesteel-<spark version>-bin.",
        "name a tarball that `./build.sh dist` wrote.");
  }

  /** The entry's name, less the {@code ./} that packing the current folder puts before it. */
  static String nameOf(TarArchiveEntry entry) {
    return entry.getName().replaceFirst("^\\./", "");
  }

  /** Returns null after the last entry. */
  TarArchiveEntry next() {
    TarArchiveEntry entry = read(tar::getNextEntry);
    if (entry != null && !entry.isCheckSumOK()) {
      throw damaged(new IOException("an entry's header has a wrong checksum"));
    }
    return entry;
  }

  /** The current entry's content. It must not be closed. */
  InputStream content() {
    return tar;
  }

  void copyContentTo(Path target) {
    read(() -> Files.copy(tar, target, REPLACE_EXISTING));
  }

  /** Reads to the end, where gzip's checksum is. {@code tar -i} would unpack such data. */
  boolean hasDataAfterItsEnd() {
    return read(
        () -> {
          int next = 0;
          while (next == 0) {
            next = unzipped.read();
          }
          return next != -1;
        });
  }

  @Override
  public void close() throws IOException {
    tar.close();
  }

  private <T> T read(IOSupplier<T> step) {
    try {
      return step.get();
    } catch (IOException e) {
      throw damaged(e);
    }
  }

  private BuildException damaged(IOException failure) {
    return new BuildException(
        "cannot read " + path + " as a gzipped tarball.",
        failure instanceof EOFException || failure.getMessage() == null
            ? "it is cut short."
            : "it is damaged, cut short, or another kind of file: " + failure.getMessage(),
        "download or build it again.");
  }
}
