package firesteel.build.export;

import firesteel.build.lock.Line;
import firesteel.build.series.Git;
import firesteel.build.series.SparkClone;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * The commit that an export applies to.
 *
 * @param description what the submitter is told that it is
 * @param objectFolders git's stores of its files, and of those that the patches were made from
 */
public record BaseCommit(String commit, String description, List<Path> objectFolders) {
  public static BaseCommit pinned(Line line, Path sourceTree) throws IOException {
    return new BaseCommit(
        new Git(sourceTree).run("rev-parse", "refs/tags/upstream"),
        "Spark %s, commit %s".formatted(line.spark(), line.commit()),
        List.of(objectsOf(sourceTree)));
  }

  public static BaseCommit inClone(SparkClone clone, String commit, Path sourceTree)
      throws IOException {
    return new BaseCommit(
        commit, "commit " + commit, List.of(clone.objects(), objectsOf(sourceTree)));
  }

  private static Path objectsOf(Path sourceTree) {
    return sourceTree.resolve(".git/objects");
  }
}
