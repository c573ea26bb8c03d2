<?xml version="1.0" encoding="UTF-8"?>
<Catch name="c2" filters="[odd],twins">
  <Group name="c2">
    <TestCase name="odd, &quot;name&quot; [x] ~ a\b" tags="[!benchmark][!hide][.][odd]" filename="tests/e2e/programs/catch2_cases.cpp" line="26">
      <Section name="small" filename="tests/e2e/programs/catch2_cases.cpp" line="29">
        <BenchmarkResults name="spin" samples="5" resamples="50" iterations="35" clockResolution="145.394" estimatedDuration="739725">
          <!--All values in nano seconds-->
          <mean value="26717" lowerBound="3322.83" upperBound="96326.6" ci="0.95"/>
          <standardDeviation value="46429" lowerBound="37.5822" upperBound="56968.6" ci="0.95"/>
          <outliers variance="0.799338" lowMild="0" lowSevere="0" highMild="0" highSevere="1"/>
        </BenchmarkResults>
        <OverallResults successes="0" failures="0" expectedFailures="0"/>
      </Section>
      <OverallResult success="true"/>
    </TestCase>
    <TestCase name="twins" tags="[plain]" filename="tests/e2e/programs/catch2_cases.cpp" line="34">
      <BenchmarkResults name="spin" samples="5" resamples="50" iterations="73" clockResolution="145.394" estimatedDuration="731825">
        <!--All values in nano seconds-->
        <mean value="1147.45" lowerBound="1071.15" upperBound="1362.16" ci="0.95"/>
        <standardDeviation value="141.081" lowerBound="9.35951" upperBound="175.31" ci="0.95"/>
        <outliers variance="0.366925" lowMild="0" lowSevere="0" highMild="0" highSevere="1"/>
      </BenchmarkResults>
      <BenchmarkResults name="spin" samples="5" resamples="50" iterations="50" clockResolution="145.394" estimatedDuration="727500">
        <!--All values in nano seconds-->
        <mean value="2030.39" lowerBound="2021.7" upperBound="2047.59" ci="0.95"/>
        <standardDeviation value="16.9824" lowerBound="0.451203" upperBound="21.0113" ci="0.95"/>
        <outliers variance="0.16" lowMild="0" lowSevere="0" highMild="0" highSevere="1"/>
      </BenchmarkResults>
      <OverallResult success="true"/>
    </TestCase>
    <OverallResults successes="0" failures="0" expectedFailures="0"/>
    <OverallResultsCases successes="2" failures="0" expectedFailures="0"/>
  </Group>
  <OverallResults successes="0" failures="0" expectedFailures="0"/>
  <OverallResultsCases successes="2" failures="0" expectedFailures="0"/>
</Catch>
