package firesteel.build.protocol;

import static java.util.stream.Collectors.joining;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A message or an enum in the text of a .proto file: one space of numbers. A oneof's fields are
 * their message's. It is read from the text, because an export rewrites the numbers in place, and a
 * ref that is no release has no protoc.
 */
public final class ProtoScope {
  /** A field or an enum value, and where its number stands in the text. */
  public record Member(String name, int number, int start, int end) {}

  /** Numbers that are {@code reserved} or kept for {@code extensions}, both ends included. */
  public record Range(int first, int last) {}

  /** A comment in a scope, or the one directly above it. */
  public record Comment(int start, int end) {}

  private static final Pattern TOKEN =
      Pattern.compile(
          "//[^\\n]*|/\\*(?s:.*?)\\*/|\"(?:\\\\.|[^\"\\\\])*+\"|'(?:\\\\.|[^'\\\\])*+'|[\\w.]+|\\S");
  private static final Pattern RANGE = Pattern.compile("(?<= )(\\d\\w*)(?: to (\\w+))?");

  public final String name;
  public final List<Member> members = new ArrayList<>();
  public final List<Range> reserved = new ArrayList<>();
  public final List<Comment> comments = new ArrayList<>();

  public ProtoScope(String name) {
    this.name = name;
  }

  /** The scopes of a file by their dotted names, such as {@code Outer.Inner}. */
  public static Map<String, ProtoScope> parse(String text) {
    Map<String, ProtoScope> scopes = new LinkedHashMap<>();
    Deque<ProtoScope> open = new ArrayDeque<>(List.of(new ProtoScope("")));
    List<MatchResult> statement = new ArrayList<>();
    List<Comment> above = new ArrayList<>();
    int brackets = 0;
    for (MatchResult token : TOKEN.matcher(text).results().toList()) {
      String word = token.group();
      if (word.startsWith("//") || word.startsWith("/*")) {
        above.add(new Comment(token.start(), token.end()));
      } else if (word.equals("[") || brackets > 0) {
        brackets += word.equals("[") ? 1 : word.equals("]") ? -1 : 0;
      } else if (!"{};".contains(word)) {
        statement.add(token);
      } else {
        if (word.equals("{")) {
          open.push(open.element().enter(statement, scopes));
        }
        open.element().comments.addAll(above);
        if (word.equals(";")) {
          open.element().declare(statement);
        } else if (word.equals("}") && open.size() > 1) {
          open.pop();
        }
        statement.clear();
        above.clear();
      }
    }
    return scopes;
  }

  public boolean declares(String memberName) {
    return members.stream().anyMatch(member -> member.name().equals(memberName));
  }

  public boolean isTaken(int number) {
    return members.stream().anyMatch(member -> member.number() == number)
        || reserved.stream().anyMatch(range -> range.first() <= number && number <= range.last());
  }

  private ProtoScope enter(List<MatchResult> heading, Map<String, ProtoScope> scopes) {
    return switch (heading.size() == 2 ? heading.get(0).group() : "") {
      case "oneof" -> this;
      case "message", "enum" ->
          scopes.computeIfAbsent(
              (name.isEmpty() ? "" : name + ".") + heading.get(1).group(), ProtoScope::new);
      default -> new ProtoScope(name); // A service, an extension or an option's value: not listed.
    };
  }

  private void declare(List<MatchResult> statement) {
    String words = statement.stream().map(MatchResult::group).collect(joining(" "));
    if (words.matches("(?!option ).+ = \\d\\w*")) {
      MatchResult number = statement.get(statement.size() - 1);
      String member = statement.get(statement.size() - 3).group();
      members.add(new Member(member, Integer.decode(number.group()), number.start(), number.end()));
    } else if (Stream.of("reserved ", "extensions ").anyMatch(words::startsWith)) {
      for (Matcher range = RANGE.matcher(words); range.find(); ) {
        String last = range.group(2) == null ? range.group(1) : range.group(2);
        reserved.add(
            new Range(
                Integer.decode(range.group(1)),
                last.equals("max") ? Integer.MAX_VALUE : Integer.decode(last)));
      }
    }
  }
}
