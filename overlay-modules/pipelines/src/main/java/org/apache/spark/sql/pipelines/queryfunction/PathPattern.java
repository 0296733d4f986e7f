package org.apache.spark.sql.pipelines.queryfunction;

import java.io.IOException;
import org.apache.hadoop.fs.GlobExpander;
import org.apache.hadoop.fs.GlobFilter;
import org.apache.hadoop.fs.Path;

/** Compares a reader's path or glob with a folder that need not exist yet. */
final class PathPattern {
  private PathPattern() {}

  /**
   * Whether the pattern can match the folder or something in it.
   *
   * @param orAbove whether a match of a folder above it counts too
   */
  static boolean reaches(Path pattern, Path folder, boolean orAbove) {
    try {
      for (String alternative : GlobExpander.expand(pattern.toUri().getPath())) {
        Path path = new Path(null, null, alternative);
        if ((orAbove || path.depth() >= folder.depth()) && startAlike(path, folder)) {
          return true;
        }
      }
      return false;
    } catch (IOException notAGlob) {
      // That is for the reader to report, if it takes globs at all.
      return false;
    }
  }

  private static boolean startAlike(Path pattern, Path folder) throws IOException {
    for (int depth = 1; depth <= Math.min(pattern.depth(), folder.depth()); depth++) {
      String glob = ancestor(pattern, depth).getName();
      Path actual = ancestor(folder, depth);
      if (!glob.equals(actual.getName()) && !new GlobFilter(glob).accept(actual)) {
        return false;
      }
    }
    return true;
  }

  private static Path ancestor(Path path, int depth) {
    return path.depth() == depth ? path : ancestor(path.getParent(), depth);
  }
}
