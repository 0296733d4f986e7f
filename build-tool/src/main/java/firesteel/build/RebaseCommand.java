package firesteel.build;

import picocli.CommandLine.Command;
import picocli.CommandLine.ParentCommand;

/** The options of {@code rebase}. */
@Command(name = "rebase", description = "Move a line to another release of Spark.")
final class RebaseCommand {
  @ParentCommand Main main;
}
