package firesteel.build.system;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.function.Function;
import org.apache.commons.io.input.BOMInputStream;
import org.tomlj.Toml;
import org.tomlj.TomlParseError;
import org.tomlj.TomlParseResult;

/** Reads TOML as editors save it. */
public final class TomlFiles {
  private TomlFiles() {}

  /** The function turns what is wrong with the file into the error to throw. */
  public static TomlParseResult parse(Path file, Function<String, BuildException> malformed)
      throws IOException {
    try (InputStream bytes = Files.newInputStream(file);
        InputStream in = BOMInputStream.builder().setInputStream(bytes).get()) {
      TomlParseResult toml = Toml.parse(in);
      if (toml.hasErrors()) {
        TomlParseError first = toml.errors().get(0);
        throw malformed.apply("line " + first.position().line() + ": " + first.getMessage());
      }
      return toml;
    } catch (NoSuchFileException e) {
      throw malformed.apply("the file is missing.");
    } catch (CharacterCodingException e) {
      throw malformed.apply("the file is not saved as UTF-8.");
    }
  }
}
