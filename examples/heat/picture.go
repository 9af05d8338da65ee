package main

import (
	"errors"
	"image"
	"image/color"
	"image/png"
	"os"
)

// draw writes one pixel a cell, from black through red and yellow to white.
func draw(path string, cells []float64, size int) error {
	picture := image.NewRGBA(image.Rect(0, 0, size, size))
	for i, temperature := range cells {
		glow := func(from float64) uint8 { return uint8(255 * min(max(3*temperature/hot-from, 0), 1)) }
		picture.SetRGBA(i%size, i/size, color.RGBA{R: glow(0), G: glow(1), B: glow(2), A: 255})
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(png.Encode(file, picture), file.Close())
}
