<?xml version="1.0" encoding="UTF-8"?>
<Catch2TestRun name="c3" rng-seed="3703515746" xml-format-version="3" catch2-version="3.16.0" filters="[odd],&quot;twins&quot;">
  <TestCase name="odd, &quot;name&quot; [x] ~ a\b" tags="[!benchmark][.][odd]" filename="tests/e2e/programs/catch2_cases.cpp" line="26">
    <Section name="small" filename="tests/e2e/programs/catch2_cases.cpp" line="29">
      <BenchmarkResults name="spin" samples="5" resamples="50" iterations="13" clockResolution="45.0317" estimatedDuration="240890">
        <!-- All values in nano seconds -->
        <mean value="1971.63" lowerBound="1959.31" upperBound="1994.89" ci="0.95"/>
        <standardDeviation value="22.915" lowerBound="0.307692" upperBound="28.4905" ci="0.95"/>
        <outliers variance="0.16" lowMild="0" lowSevere="0" highMild="0" highSevere="1"/>
      </BenchmarkResults>
      <OverallResults successes="0" failures="0" expectedFailures="0" skipped="false"/>
    </Section>
    <OverallResult success="true" skips="0"/>
  </TestCase>
  <TestCase name="twins" tags="[plain]" filename="tests/e2e/programs/catch2_cases.cpp" line="34">
    <BenchmarkResults name="spin" samples="5" resamples="50" iterations="24" clockResolution="45.0317" estimatedDuration="230280">
      <!-- All values in nano seconds -->
      <mean value="1743.99" lowerBound="1737.47" upperBound="1762.28" ci="0.95"/>
      <standardDeviation value="12.1884" lowerBound="0.183712" upperBound="15.5995" ci="0.95"/>
      <outliers variance="0.16" lowMild="0" lowSevere="1" highMild="0" highSevere="1"/>
    </BenchmarkResults>
    <BenchmarkResults name="spin" samples="5" resamples="50" iterations="14" clockResolution="45.0317" estimatedDuration="233100">
      <!-- All values in nano seconds -->
      <mean value="2362.66" lowerBound="2166.14" upperBound="2565.34" ci="0.95"/>
      <standardDeviation value="240.762" lowerBound="190.344" upperBound="248.355" ci="0.95"/>
      <outliers variance="0.187962" lowMild="0" lowSevere="0" highMild="0" highSevere="0"/>
    </BenchmarkResults>
    <OverallResult success="true" skips="0"/>
  </TestCase>
  <OverallResults successes="0" failures="0" expectedFailures="0" skips="0"/>
  <OverallResultsCases successes="2" failures="0" expectedFailures="0" skips="0"/>
</Catch2TestRun>
