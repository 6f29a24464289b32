import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs one JUnit class. Prints each test's outcome and name, and failures to standard error. */
public final class RunSuite implements TestExecutionListener {
  public static void main(String[] arguments) {
    var request =
        LauncherDiscoveryRequestBuilder.request()
            .selectors(DiscoverySelectors.selectClass(arguments[0]))
            .build();
    LauncherFactory.create().execute(request, new RunSuite());
    System.exit(0);
  }

  private static String name(TestIdentifier test) {
    return test.getSource().orElse(null) instanceof MethodSource method
        ? method.getMethodName()
        : test.getDisplayName();
  }

  @Override
  public void executionSkipped(TestIdentifier test, String reason) {
    System.out.println("ABORTED " + name(test));
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    if (test.isTest() || result.getStatus() != TestExecutionResult.Status.SUCCESSFUL) {
      System.out.println(result.getStatus() + " " + name(test));
    }
    if (result.getStatus() == TestExecutionResult.Status.FAILED) {
      System.err.println("FAILED " + name(test) + " " + test.getDisplayName());
      result.getThrowable().ifPresent(Throwable::printStackTrace);
    }
  }
}
