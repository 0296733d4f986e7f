package firesteel.build;

import picocli.CommandLine.Command;
import picocli.CommandLine.ParentCommand;

/** The options of {@code verify}. */
@Command(name = "verify", description = "List how a tarball differs from the official release.")
final class VerifyCommand {
  @ParentCommand Main main;
}
