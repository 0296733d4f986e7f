package firesteel.build.dist;

import firesteel.build.system.Fingerprint;
import firesteel.build.system.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import org.apache.commons.io.function.IORunnable;

/**
 * Files in dist/, where users may delete or replace them, and the stamp that says what made them.
 */
record Outputs(Path stamp, Collection<Path> files) {
  /** Does nothing if the files that these inputs gave are still there, untouched. */
  void refresh(String inputs, IORunnable writer) throws IOException {
    if (!Folders.holds(stamp, inputs + state())) {
      Files.deleteIfExists(stamp);
      writer.run();
      Files.writeString(stamp, inputs + state());
    }
  }

  private String state() throws IOException {
    Fingerprint fingerprint = new Fingerprint();
    for (Path file : files) {
      if (Files.exists(file)) {
        fingerprint.text(Files.size(file)).text(Files.getLastModifiedTime(file));
      }
    }
    return fingerprint.finish();
  }
}
