package firesteel.build.rebase;

import com.google.gson.Gson;
import com.google.gson.JsonParseException;
import firesteel.build.system.BuildException;
import firesteel.build.system.Folders;
import firesteel.build.system.Progress;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;

/** {@code work/rebase}, which holds all of a checkout's one rebase until it is complete. */
public record RebaseFolder(Path root) {
  /** Undoes or completes a switch that was cut short. Every command does this first. */
  public void recover() throws IOException {
    if (switchOver().isBegun()) {
      lock().close();
    }
  }

  /** The rebase in progress, which may be named by the line that it moves or the one it starts. */
  public Request inProgress(Optional<String> line) throws IOException {
    recover();
    Request request = requireState().request();
    if (line.isPresent() && !List.of(request.line(), request.newLine()).contains(line.get())) {
      throw new BuildException(
          "line " + line.get() + " is not being rebased.",
          "the rebase in progress takes " + request + ".",
          "pass --line " + request.line() + ", or no --line.");
    }
    return request;
  }

  public void abort(Optional<String> line) throws IOException {
    Request request = inProgress(line);
    try (Closeable exclusive = lock()) {
      clear();
    }
    Progress.step("Gave up the rebase of " + request + ". It changed neither lock nor patches.");
  }

  Path path() {
    return root.resolve("work/rebase");
  }

  Switch switchOver() {
    return new Switch(root, path().resolve("switch"));
  }

  /** Keeps other rebases out. No switch is half done while the result is open. */
  Closeable lock() throws IOException {
    Closeable lock = Folders.lock(path());
    if (switchOver().isComplete()) {
      Progress.step("The rebase that was interrupted had already written the lock and the patches");
      clear();
    } else {
      switchOver().undo();
    }
    return lock;
  }

  Optional<State> state() throws IOException {
    try {
      return Files.exists(stateFile())
          ? Optional.ofNullable(new Gson().fromJson(Files.readString(stateFile()), State.class))
          : Optional.empty();
    } catch (JsonParseException e) {
      throw new BuildException(
          "cannot read " + stateFile() + ".",
          e.toString(),
          "delete " + path() + ", and start again.");
    }
  }

  State requireState() throws IOException {
    return state()
        .orElseThrow(
            () ->
                new BuildException(
                    "no rebase is in progress.",
                    "none has stopped, or the last one has ended.",
                    "start one with `./build.sh rebase --onto VERSION`."));
  }

  State store(State state) throws IOException {
    Folders.replace(stateFile(), partial -> Files.writeString(partial, new Gson().toJson(state)));
    return state;
  }

  /** The state goes first, and then the journal, so that what a kill leaves is mere litter. */
  void clear() throws IOException {
    Files.deleteIfExists(stateFile());
    switchOver().forget();
    try (Stream<Path> entries = Files.list(path())) {
      for (Path entry : entries.filter(entry -> !entry.endsWith(".lock")).toList()) {
        PathUtils.delete(entry);
      }
    }
  }

  private Path stateFile() {
    return path().resolve("state.json");
  }
}
