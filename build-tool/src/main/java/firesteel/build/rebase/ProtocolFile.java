package firesteel.build.rebase;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Lists what a .proto file defines. It needs no protoc, which a ref that is no release lacks. */
final class ProtocolFile {
  private static final Pattern IGNORED =
      Pattern.compile("//[^\n]*|(?s:/\\*.*?\\*/)|\"(?:[^\"\\\\\n]++|\\\\.)*+\"");
  private static final Pattern STATEMENT = Pattern.compile("([^;{}]*)([;{}])");
  private static final Pattern TYPE = Pattern.compile("(?:message|enum)\\s+(\\w+)");
  private static final Pattern FIELD =
      Pattern.compile("(?s)(?!option\\s).*?(\\w+)\\s*=\\s*(-?\\d+)\\s*(\\[.*)?");

  /**
   * A field or an enum value or, with an empty number, a message or an enum.
   *
   * @param scope the names of the messages around it, each with a dot after it
   */
  record Definition(String scope, String name, String number) {
    boolean collidesWith(Definition other) {
      return scope.equals(other.scope)
          && (name.equals(other.name) || (!number.isEmpty() && number.equals(other.number)));
    }

    @Override
    public String toString() {
      return scope + name + (number.isEmpty() ? "" : " = " + number);
    }
  }

  private ProtocolFile() {}

  static List<Definition> definitions(String text) {
    List<Definition> definitions = new ArrayList<>();
    Deque<String> outerScopes = new ArrayDeque<>();
    String scope = "";
    Matcher statement = STATEMENT.matcher(IGNORED.matcher(text).replaceAll(" "));
    while (statement.find()) {
      Matcher type = TYPE.matcher(statement.group(1).strip());
      Matcher field = FIELD.matcher(statement.group(1).strip());
      if (statement.group(2).equals("{")) {
        outerScopes.push(scope);
        if (type.matches()) {
          definitions.add(new Definition(scope, type.group(1), ""));
          scope += type.group(1) + ".";
        }
      } else if (statement.group(2).equals("}")) {
        scope = outerScopes.isEmpty() ? "" : outerScopes.pop();
      } else if (field.matches()) {
        definitions.add(new Definition(scope, field.group(1), field.group(2)));
      }
    }
    return definitions;
  }
}
