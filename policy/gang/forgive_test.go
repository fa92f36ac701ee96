package gang_test

import "testing"

func TestACountedRestartIsForgiven(t *testing.T) {
	const afterOneBug = running + `0: forgive; a exit; b exit > Wait until=35
35: > Restart until=36 ExitCode counted=1 free=0
100: +a running; +b running > Run until=1100
`
	for name, story := range map[string]string{
		"a second crash comes too soon": `1099: a exit; b exit > Wait until=1134
1134: > Restart until=1135 ExitCode counted=2 free=0`,
		"it comes late enough": `1100: > Run
1200: a exit; b exit > Wait until=1235
1235: > Restart until=1236 ExitCode counted=1 free=0`,
		"nobody looked in between, and good time is not saved up": `9000: a exit; b exit > Wait until=9035
9035: > Restart until=9036 ExitCode counted=1 free=0
9100: +a running; +b running > Run until=10100`,
		"a free restart keeps the time that was earned": `700: a preempted > Restart until=710 Preempted counted=1 free=1
800: +a running; +b running > Run until=1200`,
		"time in a queue earns nothing": `200: suspend > Restart until=201 - counted=1 free=0
9000: resume > Start
9000: +a running; +b running > Run until=9900`,
	} {
		t.Run(name, func(t *testing.T) { play(t, "recommended", afterOneBug+story) })
	}
}
