package firesteel.build.system;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** File operations that leave nothing half-written where a later run would trust it. */
public final class Folders {
  /** Creates the content of a file or a folder. */
  public interface Writer {
    void write(Path path) throws IOException;
  }

  private Folders() {}

  /** The files under a path, by their relative names. Python's bytecode caches are left out. */
  public static SortedMap<String, Path> files(Path root) throws IOException {
    SortedMap<String, Path> files = new TreeMap<>();
    if (Files.exists(root)) {
      try (Stream<Path> paths = Files.walk(root)) {
        paths
            .filter(path -> Files.isRegularFile(path) && !path.getParent().endsWith("__pycache__"))
            .forEach(path -> files.put(root.relativize(path).toString(), path));
      }
    }
    return files;
  }

  /** The same, less the hidden files and backups that editors and desktops leave among sources. */
  public static SortedMap<String, Path> sourceFiles(Path root) throws IOException {
    SortedMap<String, Path> files = files(root);
    files.keySet().removeIf(name -> name.matches("(.*/)?[.#].*|.*~"));
    return files;
  }

  /** Returns the folder, made or emptied. */
  public static Path fresh(Path folder) throws IOException {
    delete(folder);
    return Files.createDirectories(folder);
  }

  public static void delete(Path folder) throws IOException {
    FileUtils.deleteDirectory(folder.toFile());
  }

  /** Returns the path, once its parent exists. */
  public static Path withParent(Path file) throws IOException {
    Files.createDirectories(file.getParent());
    return file;
  }

  public static void copy(Path file, Path target) throws IOException {
    Files.copy(file, withParent(target), REPLACE_EXISTING, COPY_ATTRIBUTES);
  }

  public static void copyAll(Path folder, Path target) throws IOException {
    for (var file : files(folder).entrySet()) {
      copy(file.getValue(), target.resolve(file.getKey()));
    }
  }

  /** Replaces a file all at once. */
  public static void replace(Path file, Writer writer) throws IOException {
    Path partial = withParent(file).resolveSibling("." + file.getFileName() + ".partial");
    try {
      writer.write(partial);
      Files.move(partial, file, ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(partial);
    }
  }

  /**
   * Fills a folder from scratch, unless it was last filled to the end from the same inputs. A stamp
   * beside the folder records that, and is absent while the folder is being written.
   */
  public static Path derive(Path folder, String fingerprint, Writer writer) throws IOException {
    Path stamp = folder.resolveSibling(folder.getFileName() + ".stamp");
    if (!Files.isDirectory(folder) || !holds(stamp, fingerprint)) {
      Files.deleteIfExists(stamp);
      writer.write(fresh(folder));
      Files.writeString(stamp, fingerprint);
    }
    return folder;
  }

  public static boolean holds(Path stamp, String fingerprint) throws IOException {
    return Files.exists(stamp) && Files.readString(stamp).equals(fingerprint);
  }

  /** Keeps other builds out of a folder until the result is closed or this process ends. */
  public static Closeable lock(Path folder) throws IOException {
    FileChannel channel = FileChannel.open(withParent(folder.resolve(".lock")), CREATE, WRITE);
    if (channel.tryLock() == null) {
      Progress.step("Waiting for another build that is using " + folder);
      channel.lock();
    }
    return channel;
  }
}
