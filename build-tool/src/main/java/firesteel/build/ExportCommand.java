package firesteel.build;

import picocli.CommandLine.Command;
import picocli.CommandLine.ParentCommand;

/** The options of {@code export}. */
@Command(name = "export", description = "Write a feature as an upstream pull request.")
final class ExportCommand {
  @ParentCommand Main main;
}
